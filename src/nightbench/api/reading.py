"""Runs, findings and series as JSON."""

from fastapi import APIRouter

router = APIRouter()
