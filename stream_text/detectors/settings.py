"""The settings of the methods that `auto` does not use. They stand apart so that a method loads only when named."""
