# Invoices with line items: the samples of `docgraph sample invoices`, or any others by --data.root.
task: extraction
data:
  root: data/invoices
