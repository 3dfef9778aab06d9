"""Two sets of results side by side."""

from fastapi import APIRouter

router = APIRouter()
