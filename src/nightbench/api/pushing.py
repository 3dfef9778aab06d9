"""Takes results that were measured elsewhere."""

from fastapi import APIRouter

router = APIRouter()
