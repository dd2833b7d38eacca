"""What the end-to-end tests share. The fixtures are in conftest.py."""

from .audio import (RATE, SPEAKERS, Render, db, frequency, level, onset, peak, read_wav, rms,
                    sinad, tone, wav_bytes, write_wav)
from .programs import (BUILD, FFSNDCTL, FFSNDD, ROOT, SANITIZED, Daemon, instruction_sets, run,
                       run_ctl)
from .rpc import Client, RpcError, refused
from .waiting import PATIENCE, wait_until

__all__ = [
    "BUILD", "FFSNDCTL", "FFSNDD", "PATIENCE", "RATE", "ROOT", "SANITIZED", "SPEAKERS", "Client",
    "Daemon", "Render", "RpcError", "db", "frequency", "instruction_sets", "level", "onset", "peak",
    "read_wav", "refused", "rms", "run", "run_ctl", "sinad", "tone", "wait_until", "wav_bytes",
    "write_wav",
]
