# Features and edge rules: docgraph ablate --config ablations/classify.yaml --data.root DIR
base: classify.yaml
seeds: [0, 1, 2]
variants:
  # Its edges join each region to the nearest ones.
  text and image:
    model.spare_images: false
  text only:
    model.image_encoder: null
  image only:
    model.word2vec: null
    model.tfidf: null
  complete edges:
    model.edges: complete
    model.spare_images: false
  reading order edges:
    model.edges: reading_order
    model.spare_images: false
