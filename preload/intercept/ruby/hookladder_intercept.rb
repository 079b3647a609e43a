# Loaded into each Ruby process of a run. It requires no gem at the start, or Bundler could not choose its version.
require "socket.so"

module HookladderIntercept
  RUN = File.dirname(__dir__)
  PROXY_PORT, TLS_PORT, OFFLINE, GATEWAY, ALLOWED = File.read(File.join(RUN, "settings")).split("\n", -1)
  LOOPBACK = /\A(?:|(?:.*\.)?localhost|(?:::ffff:)?127(?:\.\d+){3}|0\.0\.0\.0|::1?)\z/

  def self.rerouted(host, port)
    name = host.to_s.downcase.chomp(".")
    is_gateway = GATEWAY.split.include?(name)
    trust if is_gateway || port.to_s == PROXY_PORT
    return [host, port] if LOOPBACK.match?(name)
    return ["127.0.0.1", TLS_PORT.to_i] if is_gateway && port.to_i == 443

    is_refused = is_gateway || (OFFLINE == "offline" && !ALLOWED.split.include?(name))
    note("#{is_refused ? "refused" : "called"} #{name}")
    raise Errno::ECONNREFUSED, "Hookladder refused a call to #{name}" if is_refused

    [host, port]
  end

  def self.note(line)
    File.write(File.join(RUN, "hosts"), "#{line}\n", mode: "a") if (@noted ||= {}).fetch(line, true) && Dir.exist?(RUN)
    @noted[line] = false
  end

  def self.trust
    require "openssl"
    OpenSSL::SSL::SSLSocket.prepend(Trusting)
  end

  module Trusting
    def initialize(socket, context = OpenSSL::SSL::SSLContext.new, **named)
      context.cert_store ||= OpenSSL::X509::Store.new unless context.frozen?
      context.cert_store&.add_file(File.join(RUN, "ca.pem"))
      super
    end
  end

  TCPSocket.prepend(Module.new do
    ruby2_keywords def initialize(*given)
      super(*(is_a?(TCPServer) ? given : HookladderIntercept.rerouted(*given.first(2)) + given.drop(2)))
    end
  end)

  Socket.singleton_class.prepend(Module.new do
    ruby2_keywords def tcp(host, port, *rest, &block)
      super(*HookladderIntercept.rerouted(host, port), *rest, &block)
    end
  end)
end
