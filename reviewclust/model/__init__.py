"""The text model: training, its file format, prediction and explanation."""
