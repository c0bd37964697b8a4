// SPDX-License-Identifier: MIT
// Contends for C++'s locks until it is killed, beside threads that take turns without a lock.
#include <atomic>
#include <barrier>
#include <future>
#include <mutex>
#include <shared_mutex>
#include <thread>

using namespace std::chrono_literals;

namespace store {
std::mutex plain_lock;
std::shared_mutex shared_lock;
std::mutex *heap_lock = new std::mutex;

[[gnu::noinline]] void flush()
{
	std::lock_guard guard(plain_lock);
	std::this_thread::sleep_for(10ms);
}

[[gnu::noinline]] void compact()
{
	std::unique_lock guard(shared_lock);
	std::this_thread::sleep_for(10ms);
}

[[gnu::noinline]] void evict()
{
	std::lock_guard guard(*heap_lock);
	std::this_thread::sleep_for(10ms);
}
}

// Both threads wait on the same words and wake each other, as the takers of a lock do.
static std::atomic<int> turn = 1;
static std::barrier meeting(2);

static void take_turns(int self)
{
	for (;;) {
		turn.wait(3 - self);
		std::this_thread::sleep_for(5ms);
		turn = 3 - self;
		turn.notify_one();
		if (self == 2)
			std::this_thread::sleep_for(5ms);
		meeting.arrive_and_wait();
	}
}

int main()
{
	for (int self = 1; self <= 2; self++) {
		for (auto work : { store::flush, store::compact, store::evict })
			std::thread([work] {
				for (;; std::this_thread::sleep_for(1ms))
					work();
			}).detach();
		std::thread(take_turns, self).detach();
	}
	std::promise<void>().get_future().wait();
}
