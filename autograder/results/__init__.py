"""The teacher's files, drawn from the record: the report, the spreadsheets and the feedback pages."""
