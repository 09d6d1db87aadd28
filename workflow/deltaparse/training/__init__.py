"""The small models that the CPMI study trains: word vectors, tag probes and recurrent language models."""
