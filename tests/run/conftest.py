from tests.rigs.s3 import s3  # noqa: F401
