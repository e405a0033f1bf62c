#!/bin/sh
# Runs a command under a host name, as NCCL sees it, that no other rank has.
NCCL_HOSTID="rank-$$" exec "$@"
