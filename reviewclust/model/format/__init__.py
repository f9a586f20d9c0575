"""The model file: a frozen schema for each version, and an upgrade from each to the next."""

from reviewclust.model.format.files import (
    FORMAT_VERSION,
    MODEL_FILE,
    is_model_file,
    load_model,
    model_file,
    save_model,
)

__all__ = ["FORMAT_VERSION", "MODEL_FILE", "is_model_file", "load_model", "model_file", "save_model"]
