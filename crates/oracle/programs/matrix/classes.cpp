// Virtual calls, several bases, pointers to members, lambdas, and exceptions where the machine has them.
#include "common.h"

struct Named {
  const char *name;
  explicit Named(const char *name) : name(name) {}
  virtual ~Named() { printf("~%s\n", name); }
  virtual int size() const { return 1; }
};
struct Weighed {
  double weight = 2.5;
  virtual double mass() { return weight; }
};
struct Left : virtual Named {
  Left() : Named("left") {}
  int size() const override { return 2; }
};
struct Both final : Weighed, Left {
  int count;
  explicit Both(int count) : Named("both"), count(count) {}
  double mass() override { return weight * count; }
  int size() const override { return count; }
};

struct Text {
  char letters[24];
  explicit Text(char letter) { letters[0] = letter, letters[1] = 0; }
  Text(const Text &other) { letters[0] = other.letters[0] + 1, letters[1] = 0; }
  ~Text() { mix(letters[0]); }
};

APART Text pass(Text text, int times) { return times ? pass(text, times - 1) : text; }

template <class Step> APART int repeat(int times, Step step) {
  int value = 0;
  for (int i = 0; i < times; i++) value = step(value);
  return value;
}

APART int counter() {
  static Text once('s');
  static int count = once.letters[0];
  return ++count;
}

#ifdef __cpp_exceptions
APART int risky(int n) {
  Left guard;
  if (n == 1) throw n;
  if (n == 2) throw Text('t');
  return n;
}

APART void handle(int n) {
  try {
    try {
      mix(risky(n));
    } catch (int) {
      mix(100);
      throw 2.5;
    }
  } catch (const Text &text) {
    mix(text.letters[0]);
  } catch (...) {
    mix(200);
  }
}
#endif

int main() {
  Named *volatile named = new Both(4);
  Both *both = dynamic_cast<Both *>(named);
  double (Weighed::*volatile method)() = &Weighed::mass;
  int Both::*volatile field = &Both::count;
  printf("%d %g %d\n", named->size(), (both->*method)(), both->*field);
  delete named;
  delete[] new Left[2];
  int step = counter();
  printf("%s %d\n", pass(Text('a'), 3).letters, repeat(3, [&](int value) { return value + step++; }));
#ifdef __cpp_exceptions
  for (int n = 0; n < 3; n++) handle(n);
#endif
  show("classes");
}
