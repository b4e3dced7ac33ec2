"""Work on workbooks, documents and folders."""
