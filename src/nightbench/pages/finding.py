"""One finding: all its series, and what people have done about it."""

from fastapi import APIRouter

router = APIRouter()
