"""Work on the user's folders, workbooks and documents, which is staged before it is applied."""
