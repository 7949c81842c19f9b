"""Archive readers, table schemas and the Beam stages, each a plain function under a thin PTransform."""
