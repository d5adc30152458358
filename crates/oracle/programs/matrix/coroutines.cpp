// needs: headers
// A generator, and tasks that hand over to each other with each sort of `await_suspend`.
#include <coroutine>

#include "common.h"

using Handle = std::coroutine_handle<>;

struct Task {
  struct promise_type {
    int value = 0;
    Handle next = std::noop_coroutine();
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    auto final_suspend() noexcept {
      struct Handover : std::suspend_always {
        Handle next;
        Handle await_suspend(Handle) noexcept { return next; }
      };
      return Handover{{}, next};
    }
    std::suspend_always yield_value(int yielded) { return value = yielded, std::suspend_always{}; }
    void return_value(int returned) { value = returned; }
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> self;
  ~Task() { self.destroy(); }
  bool await_ready() { return false; }
  Handle await_suspend(Handle caller) { return self.promise().next = caller, self; }
  int await_resume() { return self.promise().value; }
};

struct Declines : std::suspend_always {
  bool await_suspend(Handle) { return false; }
};

struct Noisy {
  ~Noisy() { printf("done\n"); }
};

Task squares(int count) {
  Noisy noisy;
  for (int i = 0; i < count; i++) co_yield i * i;
  co_return -1;
}

Task depth(int n) {
  co_await Declines{};
  co_return n ? n + co_await depth(n - 1) : 0;
}

int main() {
  {
    Task numbers = squares(9);
    for (int i = 0; i < 4; i++) numbers.self.resume(), mix(numbers.self.promise().value);
  }
  Task task = depth(5);
  task.self.resume();
  mix(task.self.promise().value);
  show("coroutines");
}
