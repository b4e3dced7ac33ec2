"""A voxel world on a Luanti server, as an environment for a hierarchy."""
