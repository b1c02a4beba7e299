"""The public Python API. Each method loads the layers that it needs, and no others."""
