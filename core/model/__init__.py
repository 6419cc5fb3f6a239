"""An effect as frozen data: its layers, their settings, and the images and meshes that they use."""
