# SPDX-License-Identifier: MIT
# A pool of 32 threads that is nearly idle. Once the file `contend` exists, two of them compute.
import os
import threading
from concurrent.futures import ThreadPoolExecutor


def compute():
    while True:
        pass


pool = ThreadPoolExecutor(32)
list(pool.map(threading.Barrier.wait, [threading.Barrier(32)] * 32))
print("ready", flush=True)
while not os.path.exists("contend"):
    pool.submit(os.getpid).result()
    threading.Event().wait(0.02)
pool.submit(compute)
compute()
