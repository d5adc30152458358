// Templates, packs, by-value classes, thunks and member pointers, with no header that depends on the target.
namespace geometry {
struct Point { double x, y; };
struct Span { const Point *first; long count; };
struct Tag {};
struct Big { long words[5]; };
enum class Mode : unsigned char { Open, Closed };

template <class T> struct Box {
  T *item;
  long count;
  T *get() const { return item; }
  void set(T *value) { item = value; }
  template <class... Rest> void fill(T &first, Rest &&...rest) { item = &first; count = sizeof...(rest); }
};

struct Shape { virtual double area(const Point &origin) = 0; };
struct Named { long id; virtual void rename(short *letters, Named **previous) = 0; };
struct Circle : Shape, Named {
  Point centre;
  double area(const Point &origin) override { return origin.x * centre.y; }
  void rename(short *letters, Named **previous) override { id = *letters; *previous = this; }
  static void reset(Circle *circle) { circle->id = 0; }
};

Big widen(Tag, Span span, Big big, float *scale) { big.words[0] = span.first->x * *scale; return big; }
void apply(double (Shape::*method)(const Point &), Shape &shape, int (*report)(Point *, double), Point *at) {
  report(at, (shape.*method)(*at));
}
void choose(Mode *out, Mode mode) { *out = mode; }
}

using namespace geometry;
Shape *shape;
void use(Box<Point> &points, Box<int> &numbers, Point &point, int number) {
  points.set(&point);
  numbers.fill(number, point, 1.5f);
  point.x = *numbers.get() + points.get()->y;
  Circle *circle = new Circle;
  Circle::reset(circle);
  shape = circle;
}
