"""Tables as people save them: text or workbook -> cells -> a role for each column -> rows."""
