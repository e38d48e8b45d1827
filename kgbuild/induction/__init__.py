"""The relation autoencoder (Marcheggiani and Titov, 2016), and the facts that it labels."""
