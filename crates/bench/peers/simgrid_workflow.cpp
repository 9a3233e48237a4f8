// A task graph with a fixed placement, in SimGrid's CM02 network model.
//
// Usage: simgrid_workflow CASE. The case is a list of statements, in MFlop, Mbit and seconds:
//   host POWER CORES BANDWIDTH LATENCY shared|split   with its own link to a hub
//   hub BANDWIDTH LATENCY                             a shared link on every route, before the hosts
//   task HOST WORK                                    hosts and tasks are counted from 0
//   edge PARENT CHILD DATA
//   print                                             list the time at which each task ends
// The last line gives the makespan, and the CPU seconds of the simulation without its set-up.
#include <cmath>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <simgrid/s4u.hpp>
#include <string>
#include <vector>

namespace sg = simgrid::s4u;
using Direction = sg::LinkInRoute::Direction;

struct Machine {
  sg::Host* host;
  sg::Link* link;
  bool split;
};

static void add_routes(sg::NetZone* zone, const std::vector<Machine>& machines, const sg::Link* hub) {
  for (const Machine& from : machines) {
    for (const Machine& to : machines) {
      if (from.host == to.host) continue;
      std::vector<sg::LinkInRoute> route{{from.link, from.split ? Direction::UP : Direction::NONE}};
      if (hub) route.emplace_back(hub);
      route.emplace_back(to.link, to.split ? Direction::DOWN : Direction::NONE);
      zone->add_route(from.host->get_netpoint(), to.host->get_netpoint(), nullptr, nullptr, route, false);
    }
  }
  zone->seal();
}

int main(int argc, char** argv) {
  sg::Engine engine(&argc, argv);
  sg::Engine::set_config("network/model:CM02");
  sg::Engine::set_config("network/crosstraffic:0");
  sg::Engine::set_config("network/TCP-gamma:0");

  auto* zone = sg::create_full_zone("grid");
  std::vector<Machine> machines;
  std::vector<sg::ExecPtr> tasks;
  std::vector<sg::Host*> places;
  std::vector<sg::CommPtr> files;
  const sg::Link* hub = nullptr;
  bool print = false;

  std::ifstream in(argv[1]);
  for (std::string word; in >> word;) {
    double size, bandwidth, latency;
    size_t first, second;
    if (word == "host" && in >> size >> first >> bandwidth >> latency >> word) {
      std::string name = std::to_string(machines.size());
      bool split = word == "split";
      sg::Link* link = split ? zone->create_split_duplex_link("l" + name, bandwidth * 125000)
                             : zone->create_link("l" + name, bandwidth * 125000);
      link->set_latency(latency)->seal();
      sg::Host* host = zone->create_host("h" + name, size * 1e6)->set_core_count(static_cast<int>(first));
      machines.push_back({host->seal(), link, split});
    } else if (word == "hub" && in >> bandwidth >> latency) {
      hub = zone->create_link("hub", bandwidth * 125000)->set_latency(latency)->seal();
    } else if (word == "task" && in >> first >> size) {
      if (tasks.empty()) add_routes(zone, machines, hub);
      places.push_back(machines.at(first).host);
      tasks.push_back(sg::Exec::init()->set_flops_amount(size * 1e6));
    } else if (word == "edge" && in >> first >> second >> size) {
      if (places.at(first) == places.at(second)) {
        tasks[first]->add_successor(tasks[second]);
        continue;
      }
      files.push_back(sg::Comm::sendto_init()->set_payload_size(std::llround(size * 125000)));
      tasks[first]->add_successor(files.back());
      files.back()->add_successor(tasks[second]);
      files.back()->set_source(places[first])->set_destination(places[second]);
    } else if (word == "print") {
      print = true;
    }
  }

  std::clock_t start = std::clock();
  for (size_t task = 0; task < tasks.size(); task++) tasks[task]->set_host(places[task])->vetoable_start();
  engine.run();
  double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  for (size_t task = 0; print && task < tasks.size(); task++) std::printf("%.12f\n", tasks[task]->get_finish_time());
  std::printf("end %.12f %.6f\n", sg::Engine::get_clock(), seconds);
}
