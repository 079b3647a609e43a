require "net/http"

way, url, file = ARGV
uri = URI(url)
http = Net::HTTP.new(uri.host, uri.port, way == "direct" ? nil : :ENV)
http.use_ssl = true
http.cert_store = OpenSSL::X509::Store.new.tap { |store| store.add_file(file) }
puts http.get(uri.path, "Authorization" => "Bearer sk_test_client").body
