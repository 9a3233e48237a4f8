// A master and its workers under a work queue, in SimGrid's CM02 network model.
//
// Usage: simgrid_workqueue CASE. The case is a list of statements, in MFlop, Mbit and seconds:
//   link BANDWIDTH LATENCY shared|split|fatpipe
//   worker POWER HOPS LINK...   links are counted from 0
//   task WORK DATA
//   count N                     repeat the tasks cyclically, up to N
//   gap SECONDS                 task k is submitted at k times this, not at 0
//   result SIZE
//   print                       list each task's worker and the time of its result
#include <cmath>
#include <cstdio>
#include <fstream>
#include <simgrid/s4u.hpp>
#include <string>
#include <utility>
#include <vector>

namespace sg = simgrid::s4u;

static uint64_t bytes(double mbit) { return std::llround(mbit * 125000); }

int main(int argc, char** argv) {
  sg::Engine engine(&argc, argv);
  sg::Engine::set_config("network/model:CM02");
  sg::Engine::set_config("network/crosstraffic:0");
  sg::Engine::set_config("network/TCP-gamma:0");

  auto* zone = sg::create_full_zone("grid");
  sg::Host* master = zone->create_host("master", 1e6)->seal();
  std::vector<sg::LinkInRoute> links;
  std::vector<sg::Host*> workers;
  std::vector<std::pair<double, double>> tasks;
  size_t count = 0;
  double result = 0, gap = 0;
  bool print = false;

  std::ifstream in(argv[1]);
  for (std::string word; in >> word;) {
    if (word == "link") {
      double bandwidth, latency;
      in >> bandwidth >> latency >> word;
      std::string name = "l" + std::to_string(links.size());
      bool split = word == "split";
      sg::Link* link = split ? zone->create_split_duplex_link(name, bandwidth * 125000)
                             : zone->create_link(name, bandwidth * 125000);
      if (word == "fatpipe") link->set_sharing_policy(sg::Link::SharingPolicy::FATPIPE);
      link->set_latency(latency)->seal();
      links.emplace_back(link, split ? sg::LinkInRoute::Direction::UP : sg::LinkInRoute::Direction::NONE);
    } else if (word == "worker") {
      double power;
      size_t hops, link;
      in >> power >> hops;
      std::vector<sg::LinkInRoute> route;
      while (route.size() < hops && in >> link) route.push_back(links.at(link));
      workers.push_back(zone->create_host("w" + std::to_string(workers.size()), power * 1e6)->seal());
      zone->add_route(master->get_netpoint(), workers.back()->get_netpoint(), nullptr, nullptr, route, true);
    } else if (word == "task") {
      tasks.emplace_back();
      in >> tasks.back().first >> tasks.back().second;
      count = tasks.size();
    } else if (word == "count") {
      in >> count;
    } else if (word == "gap") {
      in >> gap;
    } else if (word == "result") {
      in >> result;
    } else if (word == "print") {
      print = true;
    }
  }
  zone->seal();

  // Each worker pulls its own tasks with direct transfers: no mailbox and no master actor, which
  // is the fastest way to write this in SimGrid.
  size_t next = 0;
  for (size_t index = 0; index < workers.size(); index++) {
    sg::Host* worker = workers[index];
    sg::Actor::create("worker", worker, [&, index, worker] {
      while (next < count) {
        size_t task = next++;
        auto [work, data] = tasks[task % tasks.size()];
        if (task * gap > sg::Engine::get_clock()) sg::this_actor::sleep_until(task * gap);
        sg::Comm::sendto(master, worker, bytes(data));
        sg::this_actor::execute(work * 1e6);
        sg::Comm::sendto(worker, master, bytes(result));
        if (print) std::printf("task %zu %zu %.12f\n", task, index, sg::Engine::get_clock());
      }
    });
  }
  engine.run();
  std::printf("end %.12f\n", sg::Engine::get_clock());
}
