"""A self-organising hierarchy, after HAS: a manager, conductors and workers, in any environment."""
