// A grid for GridSim 5, written by Gridloom. One MIPS stands for one MFlop/s.

import gridsim.*;
import gridsim.net.*;
import java.util.*;

class GridModel {
    static final int MTU = 1500;
    static final List<Router> routers = new ArrayList<>();
    static final List<String> resources = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        GridSim.init(@USERS@, Calendar.getInstance(), false);
        Router.MAX_HOP_COUNT = @HOPS@;
@CALLS@
        GridSim.startGridSimulation();
    }
@PARTS@
    static void router(String name) throws Exception {
        routers.add(new RIPRouter(name, false));
    }

    /** The baud rate is in bits a second, and the delay in milliseconds. */
    static void link(String name, int from, int to, double baud, double delay) throws Exception {
        routers.get(from).attachRouter(routers.get(to), new SimpleLink(name, baud, delay, MTU),
                new FIFOScheduler(name + "_out"), new FIFOScheduler(name + "_in"));
    }

    static void resource(String name, int router, int machines, int cores, int mips, double baud,
            double delay) throws Exception {
        MachineList list = new MachineList();
        for (int id = 0; id < machines; id++) {
            list.add(new Machine(id, cores, mips));
        }
        ResourceCharacteristics characteristics = new ResourceCharacteristics(
                "x86", "Linux", list, ResourceCharacteristics.SPACE_SHARED, 0.0, 1.0);
        GridResource resource = new GridResource(name, new SimpleLink(name + "_link", baud, delay, MTU),
                1L, characteristics, 0.0, 0.0, 0.0, new LinkedList<Integer>(), new LinkedList<Integer>());
        routers.get(router).attachHost(resource, new FIFOScheduler(name + "_queue"));
        resources.add(name);
    }

    static void user(String name, int router, long count, double length, long bytes, int[] turns)
            throws Exception {
        Link link = new SimpleLink(name + "_link", @INSTANT@, MTU);
        routers.get(router).attachHost(new Broker(name, link, count, length, bytes, turns),
                new FIFOScheduler(name + "_queue"));
    }
}

/** Deals equal gridlets to its resources in turn, and waits for them all. */
class Broker extends GridSim {
    private static final double WAIT_FOR_ROUTES = 60.0;
    private static final long RESULT_BYTES = 128;

    private final long count;
    private final double length;
    private final long bytes;
    /** Triples: a first resource, the one after the last, and the gridlets that each gets in a round. */
    private final int[] turns;

    Broker(String name, Link link, long count, double length, long bytes, int[] turns) throws Exception {
        super(name, link);
        this.count = count;
        this.length = length;
        this.bytes = bytes;
        this.turns = turns;
    }

    @Override
    public void body() {
        gridSimHold(WAIT_FOR_ROUTES);
        List<Integer> round = new ArrayList<>();
        for (int at = 0; at < turns.length; at += 3) {
            for (int resource = turns[at]; resource < turns[at + 1]; resource++) {
                int id = GridSim.getEntityId(GridModel.resources.get(resource));
                round.addAll(Collections.nCopies(turns[at + 2], id));
            }
        }
        for (int id = 0; id < count; id++) {
            Gridlet gridlet = new Gridlet(id, length, bytes, RESULT_BYTES);
            gridlet.setUserID(get_id());
            gridletSubmit(gridlet, round.get(id % round.size()));
        }
        for (int id = 0; id < count; id++) {
            gridletReceive();
        }
        System.out.println(get_name() + ": " + count + " gridlets in " + (GridSim.clock() - WAIT_FOR_ROUTES) + " s");
        shutdownUserEntity();
        terminateIOEntities();
    }
}
