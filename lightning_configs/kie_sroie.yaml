# ICDAR 2019 SROIE receipts in their published layout, trained on the supplied words.
task: extraction
data:
  root: data/sroie
trainer:
  max_epochs: 4
