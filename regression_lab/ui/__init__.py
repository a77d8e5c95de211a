"""What views are made from: frames, controls and their handlers, words, shared plots and tables."""
