package shop;

public class Parcel {
    private String label;
    private int grams;

    public String getLabel() {
        return label;
    }

    public int getGrams() {
        return grams;
    }
}
