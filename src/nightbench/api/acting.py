"""What people do about findings and runs."""

from fastapi import APIRouter

router = APIRouter()
