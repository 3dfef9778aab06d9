"""The digest, for the command line."""

from fastapi import APIRouter

router = APIRouter()
