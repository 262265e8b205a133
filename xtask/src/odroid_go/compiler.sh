#!/bin/bash
# Starts the program of this name in ./usr/bin through its own loader, since it needs a newer C library.
usr=$(dirname "$0")/usr
exec "$usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" --library-path "$usr/lib/x86_64-linux-gnu:$usr/lib" \
    "$usr/bin/$(basename "$0")" "$@" --sysroot "$usr"
