"""What emitters did over time: their tracks, and batches of them."""
