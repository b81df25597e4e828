"""Takes: motion that is recorded or scripted once, and replayed without simulating."""
