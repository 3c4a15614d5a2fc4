"""Speaker models: the catalogue, the download, and ONNX Runtime."""
