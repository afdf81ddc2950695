// A map server: templates, virtual calls and the allocator, with much inlining.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <memory>
#include <random>
#include <sstream>
#include <unordered_set>
#include <vector>

#define APART __attribute__((noinline))

struct Point {
    double x, y;
};

struct Shape {
    std::vector<Point> points;
    virtual ~Shape() = default;
    virtual double size() const = 0;
};

struct Road : Shape {
    double size() const override
    {
        double length = 0;
        for (size_t i = 1; i < points.size(); i++)
            length += std::hypot(points[i].x - points[i - 1].x, points[i].y - points[i - 1].y);
        return length;
    }
};

struct Field : Shape {
    double size() const override
    {
        double area = 0;
        for (size_t i = 1; i < points.size(); i++)
            area += points[i - 1].x * points[i].y - points[i].x * points[i - 1].y;
        return std::abs(area) / 2;
    }
};

using Shapes = std::vector<std::unique_ptr<Shape>>;

APART Shapes load_shapes(std::mt19937 &dice)
{
    Shapes shapes;
    std::normal_distribution<double> step(0, 3);
    for (int i = 0; i < 80; i++) {
        shapes.emplace_back(dice() % 2 ? static_cast<Shape *>(new Road) : new Field);
        for (Point at{128, 128}; shapes.back()->points.size() < 24;
             at = {at.x + step(dice), at.y + step(dice)})
            shapes.back()->points.push_back(at);
    }
    return shapes;
}

APART void order_shapes(Shapes &shapes)
{
    // plant: large
    std::stable_sort(shapes.begin(), shapes.end(), [](auto &a, auto &b) { return a->size() > b->size(); });
}

APART size_t covered_cells(const Shapes &shapes)
{
    // plant: medium
    std::unordered_set<int> cells;
    for (const auto &shape : shapes)
        for (Point point : shape->points)
            cells.insert(int(point.x / 4) * 256 + int(point.y / 4));
    return cells.size();
}

APART size_t place_labels(const Shapes &shapes)
{
    // plant: small
    std::map<int, const Shape *> rows;
    for (const auto &shape : shapes)
        rows.emplace(int(shape->points.back().y), shape.get());
    return rows.size();
}

APART size_t write_tile(const Shapes &shapes)
{
    std::ostringstream out;
    for (size_t i = 0; i < 10; i++)
        for (Point point : shapes[i]->points)
            out << point.x << ',' << point.y << ' ';
    return out.str().size();
}

int main()
{
    std::mt19937 dice(1);
    size_t sum = 0;
    for (int tile = 0; tile < 4000; tile++) {
        Shapes shapes = load_shapes(dice);
        order_shapes(shapes);
        sum += covered_cells(shapes) + place_labels(shapes) + write_tile(shapes);
    }
    std::printf("%d\n", sum > 0);
}
