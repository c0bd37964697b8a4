// SPDX-License-Identifier: MIT
// Contends for a Mutex until it is killed, beside threads that take turns without contention.
use std::sync::{mpsc, Barrier, Condvar, Mutex};
use std::thread::{scope, sleep, spawn};
use std::time::Duration;

static HOT_LOCK: Mutex<u64> = Mutex::new(0);
static TURN: Mutex<u32> = Mutex::new(0);
static TURN_CHANGED: Condvar = Condvar::new();

#[inline(never)]
fn flush() {
    let mut count = HOT_LOCK.lock().unwrap();
    *count += 1;
    sleep(Duration::from_millis(10));
}

fn take_turns(own: u32, meeting: &Barrier) {
    loop {
        drop(TURN_CHANGED.wait_while(TURN.lock().unwrap(), |turn| *turn != own));
        sleep(Duration::from_millis(50));
        *TURN.lock().unwrap() = 1 - own;
        TURN_CHANGED.notify_one();
        meeting.wait();
    }
}

fn main() {
    let (_sender, receiver) = mpsc::channel::<()>();
    let meeting = &Barrier::new(2);

    spawn(move || receiver.recv());
    scope(|threads| {
        for own in 0..2 {
            threads.spawn(move || take_turns(own, meeting));
            threads.spawn(|| loop {
                flush();
                sleep(Duration::from_millis(1));
            });
        }
    });
}
