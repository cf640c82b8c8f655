"""Ask RDF knowledge graphs questions in plain language."""
