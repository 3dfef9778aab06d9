"""Each suite's state, for Prometheus."""

from fastapi import APIRouter

router = APIRouter()
