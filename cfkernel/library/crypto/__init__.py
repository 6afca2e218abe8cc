"""Binary data, hashes, ciphers and ids."""
