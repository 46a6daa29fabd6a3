from pixrex_app.cli import main

main()
