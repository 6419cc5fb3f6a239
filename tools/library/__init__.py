"""The bundled presets, as code. `tools/make_library.py` writes them to `presets/`."""
