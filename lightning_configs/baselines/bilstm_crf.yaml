# The extraction paper's first baseline: the text in reading order, a BiLSTM and a CRF.
# An overlay on any extraction config.
init_from: null
model:
  image_encoder: null
  network: {geometry: false, context: lstm, same_word: false, graph_layers: 0}
