"""New files: workbooks, documents and PDFs, from headings, paragraphs, tables and charts."""
