"""The named methods, each a short recipe over the stages, and the router between them."""
