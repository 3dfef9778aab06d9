"""Nightly GPU and HPC benchmarks on Apache Airflow."""
