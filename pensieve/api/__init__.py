"""The `Pensieve` class: the one way in. Each method loads the layers that it needs, and no others."""
