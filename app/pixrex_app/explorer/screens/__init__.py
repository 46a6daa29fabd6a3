"""The tabs of the explorer, and the dialogs that open over them."""
