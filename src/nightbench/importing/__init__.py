"""Past results in files: reading them for `import`, and writing them for `export`."""
