import java.net.HttpURLConnection;
import java.net.URI;

public class Client {
    public static void main(String[] words) throws Exception {
        var connection = (HttpURLConnection) URI.create(words[0]).toURL().openConnection();
        connection.setRequestProperty("Authorization", "Bearer sk_test_client");
        (connection.getResponseCode() < 400 ? connection.getInputStream() : connection.getErrorStream()).transferTo(System.out);
    }
}
