/*
 * Hosts Lucee in a JVM that listens on no port and reaches no network. cfkernel/lucee/jvm.py is the other end.
 *
 * Janino, which Lucee's jar holds, compiles this at each start, so that a JRE is enough. It has no lambdas or generics.
 * A message is one line of words, on standard input or output. Text and bytes travel as Base64.
 *
 *   in:   run PAGE          reply ID DELAY_MS BYTES     fail ID
 *   out:  ready             done clean|dirty JSON       http ID SCHEME TIMEOUT_MS BYTES
 */

import java.io.*;
import java.lang.reflect.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import javax.script.*;

public class Host implements Runnable {
    static final int GRACE_MS = 1000;
    // Idle pool threads pile up when pages use futures.
    static final int MOST_THREADS = 1000;
    static final PrintStream OUT = System.out;
    static final InputStream IN = System.in;
    static final BlockingQueue PAGES = new LinkedBlockingQueue();

    public static void main(String[] args) throws Exception {
        System.setOut(System.err);
        System.setIn(new ByteArrayInputStream(new byte[0]));
        ProxySelector.setDefault(new NoNetwork());
        new Thread(new Host(), "cfkernel input").start();
        try {
            serve(new ScriptEngineManager().getEngineByName("CFML"), args[0]);
        } catch (Throwable fault) {
            fault.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    static void serve(ScriptEngine engine, String requestScript) throws Exception {
        String request = new String(java.nio.file.Files.readAllBytes(new File(requestScript).toPath()), "UTF-8");
        engine.eval("context = getPageContext();");
        Relay.install(engine.get("context").getClass().getClassLoader());
        send("ready");
        while (true) {
            engine.put("page", PAGES.take());
            engine.eval(request);
            String answer = encode(((String) engine.get("answer")).getBytes(StandardCharsets.UTF_8));
            send("done " + (sweep(engine) ? "clean " : "dirty ") + answer);
        }
    }

    /** Ends what the page left running, and says whether that worked. */
    static boolean sweep(ScriptEngine engine) throws Exception {
        long deadline = System.nanoTime() + GRACE_MS * 1000000L;
        while (dropTasks(engine) | interruptLeftovers()) {
            if (System.nanoTime() > deadline) return false;
            Thread.sleep(5);
        }
        return Thread.activeCount() < MOST_THREADS;
    }

    /** A task that waits for its turn, or for a retry, is only a file. */
    static boolean dropTasks(ScriptEngine engine) throws Exception {
        engine.eval("spooler = getPageContext().getConfig().getSpoolerEngine();"
            + "found = spooler.getOpenTaskCount() > 0; if (found) spooler.removeAll();");
        return ((Boolean) engine.get("found")).booleanValue();
    }

    static boolean interruptLeftovers() {
        boolean found = false;
        for (Object each : Thread.getAllStackTraces().entrySet()) {
            Thread thread = (Thread) ((Map.Entry) each).getKey();
            if (belongsToPage(thread, (StackTraceElement[]) ((Map.Entry) each).getValue())) {
                thread.interrupt();
                found = true;
            }
        }
        return found;
    }

    static boolean belongsToPage(Thread thread, StackTraceElement[] stack) {
        String kind = thread.getClass().getName();
        if (kind.endsWith(".ChildThreadImpl") || kind.endsWith("$TaskThread") || kind.endsWith("$SimpleThread")) {
            return true;
        }
        for (StackTraceElement frame : stack) {
            String file = String.valueOf(frame.getFileName());
            if (file.endsWith(".cfm") || file.endsWith(".cfc")) return true;
        }
        return false;
    }

    /** Standard input closes when Python ends, however it ends. So this also runs while a page hangs. */
    public void run() {
        try {
            BufferedReader lines = new BufferedReader(new InputStreamReader(IN, StandardCharsets.UTF_8));
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                String[] words = line.split(" ");
                if (words[0].equals("run")) PAGES.add(words[1]);
                else Relay.deliver(words);
            }
            File home = new File(System.getProperty("lucee.base.dir"));
            // Lucee may still be writing there.
            for (int attempt = 0; attempt < 5 && home.exists(); attempt++) delete(home);
        } catch (IOException closed) {
            closed.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    static void delete(File file) {
        File[] children = java.nio.file.Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
        if (children != null) for (File child : children) delete(child);
        file.delete();
    }

    static synchronized void send(String line) {
        OUT.print(line + "\n");
        OUT.flush();
    }

    static String encode(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}

/** Java asks this before each connection. Host names are stopped earlier, by a hosts file in place of DNS. */
class NoNetwork extends ProxySelector {
    public List select(URI target) {
        throw new IllegalStateException("cfkernel lets only cfhttp reach the network, so not " + target);
    }

    public void connectFailed(URI target, SocketAddress address, IOException cause) {}
}

/** Gives Lucee's own cfhttp sockets that lead to Python. One class serves as its DNS and as a scheme's sockets. */
class Relay implements InvocationHandler {
    static final Map WAITING = new ConcurrentHashMap();
    final String scheme;

    Relay(String scheme) {
        this.scheme = scheme;
    }

    public Object invoke(Object proxy, Method method, Object[] args) throws Exception {
        String name = method.getName();
        if (name.equals("resolve")) return new InetAddress[] {InetAddress.getLoopbackAddress()};
        if (name.equals("createSocket")) return new RelaySocket(scheme);
        if (name.equals("connectSocket")) return args[1];
        return method.invoke(this, args);
    }

    static void install(ClassLoader lucee) throws Exception {
        Class sockets = lucee.loadClass("org.apache.http.conn.socket.ConnectionSocketFactory");
        Class dns = lucee.loadClass("org.apache.http.conn.DnsResolver");
        Class builders = lucee.loadClass("org.apache.http.config.RegistryBuilder");
        Object builder = builders.getMethod("create").invoke(null);
        for (String scheme : new String[] {"http", "https"}) {
            builders.getMethod("register", String.class, Object.class).invoke(builder, scheme, as(sockets, scheme));
        }
        Object registry = builders.getMethod("build").invoke(builder);
        Class pools = lucee.loadClass("org.apache.http.impl.conn.PoolingHttpClientConnectionManager");
        Object pool = pools.getConstructor(registry.getClass(), dns).newInstance(registry, as(dns, ""));
        for (String limit : new String[] {"setMaxTotal", "setDefaultMaxPerRoute"}) {
            pools.getMethod(limit, int.class).invoke(pool, Integer.valueOf(Host.MOST_THREADS));
        }
        Class client = lucee.loadClass("lucee.commons.net.http.httpclient.HTTPEngine4Impl");
        Field known = client.getDeclaredField("connectionManagers");
        known.setAccessible(true);
        known.set(null, new OnePool(pool));
    }

    static Object as(Class type, String scheme) {
        return java.lang.reflect.Proxy.newProxyInstance(type.getClassLoader(), new Class[] {type}, new Relay(scheme));
    }

    static void deliver(String[] words) {
        BlockingQueue waiting = (BlockingQueue) WAITING.get(words[1]);
        if (waiting != null) waiting.add(words);
    }
}

/** Lucee looks up a pool for each client certificate, and finds ours for all of them. */
class OnePool extends HashMap {
    final Object pool;

    OnePool(Object pool) {
        this.pool = pool;
    }

    public Object get(Object key) {
        return pool;
    }
}

/** Collects a request and, at the first read after it, trades it for Python's reply. */
class RelaySocket extends Socket {
    final String scheme;
    final ByteArrayOutputStream request = new ByteArrayOutputStream();
    ByteArrayInputStream reply = new ByteArrayInputStream(new byte[0]);

    RelaySocket(String scheme) {
        this.scheme = scheme;
    }

    public OutputStream getOutputStream() {
        return request;
    }

    public InputStream getInputStream() {
        return new InputStream() {
            public int read() throws IOException {
                return current().read();
            }

            public int read(byte[] bytes, int offset, int length) throws IOException {
                return current().read(bytes, offset, length);
            }
        };
    }

    InputStream current() throws IOException {
        if (request.size() == 0) return reply;
        String id = UUID.randomUUID().toString();
        BlockingQueue waiting = new LinkedBlockingQueue();
        Relay.WAITING.put(id, waiting);
        long patience = getSoTimeout() == 0 ? Integer.MAX_VALUE : getSoTimeout();
        Host.send("http " + id + " " + scheme + " " + patience + " " + Host.encode(request.toByteArray()));
        request.reset();
        try {
            String[] words = (String[]) waiting.poll(patience, TimeUnit.MILLISECONDS);
            if (words == null) throw new SocketTimeoutException("Read timed out");
            if (words[0].equals("fail")) throw new ConnectException("Connection refused");
            long delay = Long.parseLong(words[2]);
            Thread.sleep(Math.min(delay, patience));
            if (delay > patience) throw new SocketTimeoutException("Read timed out");
            reply = new ByteArrayInputStream(Base64.getDecoder().decode(words[3]));
            return reply;
        } catch (InterruptedException stopped) {
            throw new InterruptedIOException();
        } finally {
            Relay.WAITING.remove(id);
        }
    }
}
